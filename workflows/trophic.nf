include { missingFile ; options ; outputsOf ; removeStale ; samplesOf } from '../modules/core/functions'
include { requireImages } from '../modules/core/images'
include { TROPHIC_CHECK } from '../modules/trophic/check'
include { TROPHIC_MODEL } from '../modules/trophic/model'
include { TROPHIC_TPM } from '../modules/trophic/tpm'
include { TROPHIC_COVERAGE } from '../modules/trophic/coverage'
include { TROPHIC_PREDICT } from '../modules/trophic/predict'
include { TROPHIC_CONSENSUS } from '../modules/trophic/consensus'
include { TROPHIC_REPORT } from '../modules/trophic/report'
include { TROPHIC_ANNOTATION } from './trophic_annotation'

// A container sees only what is staged, so it would not find the folder of earlier downloads by itself.
def cachedReferences() {
    def cache = System.getenv('XDG_CACHE_HOME') ?: "${System.getenv('HOME')}/.cache"
    def folder = file(System.getenv('TXINFER_REFERENCES') ?: "${cache}/txinfer", glob: false)
    def isApart = workflow.containerEngine || workflow.workDir.scheme != 'file'
    return isApart && folder.isDirectory() && folder.list() ? folder : []
}

workflow TROPHIC {
    take:
    files // one map, from a parameter's name to its file
    given // that map's keys
    source

    main:
    requireImages(['tables', 'coverage', 'trophic'] + ('tpm' in given ? [] : ['tpm']))
    taxa = options(params.subMap('exclude_clades'), [:])
    coverage = options(params.subMap('min_coverage'), [:])
    groups = options(params.subMap('group', 'diel', 'utc_offset'), [:])
    search = options(params.subMap('pfam_search', 'shards', 'fragment_length'), [:])
    has = (given + ("${params.marferret}".endsWith('.dmnd') ? ['diamond_database'] : [])).collect { name -> "--given ${name}" }
    sheet = files.map { each -> each.trophic ?: [] }
    taxonomy = files.map { each -> each.taxonomy ?: [] }

    TROPHIC_CHECK(files.map { each -> each.trophic ?: each.tpm }, (has + [coverage, groups, search]).join(' '), source)
    TROPHIC_MODEL(
        TROPHIC_CHECK.out.samples.map { _json -> true },
        files.map { each -> each.model ?: [] },
        files.map { each -> each.core_genes ?: [] },
        files.map { each -> each.references ?: cachedReferences() },
        source,
    )
    model = TROPHIC_MODEL.out.model
    samples = TROPHIC_CHECK.out.samples.combine(files).flatMap { json, each ->
        def fault = missingFile(json, each.trophic)
        fault ? error(fault) : samplesOf(json, each.trophic)
    }

    if ('tpm' in given) {
        table = files.map { each -> each.tpm }
        steps = channel.empty()
        records = channel.empty()
        published = channel.empty()
        toolLogs = channel.empty()
    }
    else {
        TROPHIC_ANNOTATION(samples, files, given, model, source)
        TROPHIC_TPM(
            TROPHIC_CHECK.out.samples,
            TROPHIC_ANNOTATION.out.counts,
            TROPHIC_ANNOTATION.out.lca,
            TROPHIC_ANNOTATION.out.hits,
            taxonomy,
            taxa,
            source,
        )
        table = TROPHIC_TPM.out.tpm
        steps = TROPHIC_TPM.out.step
        records = TROPHIC_ANNOTATION.out.records
        published = TROPHIC_ANNOTATION.out.published
        toolLogs = TROPHIC_ANNOTATION.out.logs
    }
    TROPHIC_COVERAGE(table, model, coverage, source)
    TROPHIC_PREDICT(table, model, sheet, taxonomy, "${coverage} ${taxa}", source)
    TROPHIC_CONSENSUS(TROPHIC_PREDICT.out.predictions, sheet, groups, source)
    TROPHIC_REPORT(
        steps.mix(TROPHIC_COVERAGE.out.step, TROPHIC_PREDICT.out.step, TROPHIC_CONSENSUS.out.step).toSortedList().filter { folders -> folders },
        records.mix(TROPHIC_MODEL.out.record).toSortedList(),
        published.toSortedList(),
        source,
    )

    // A run that starts late leaves the costly files of the stages that it skipped.
    folder = file("${params.outdir}/trophic", glob: false)
    earlier = outputsOf(folder.resolve('run.json'), folder)
    inputs = samples.flatMap { sample -> sample.files.values().flatten() }.mix(files.flatMap { each -> each.values().toList() }).toList()

    emit:
    results = TROPHIC_REPORT.out.record
        .combine(inputs.map { paths -> [paths] })
        .map { record, paths ->
            def rewritten = outputsOf(record, folder).collect { path -> path.parent }
            ['trophic', removeStale(earlier.findAll { path -> path.parent in rewritten }, record, folder, paths)]
        }
    logs = toolLogs
}
