include { options } from '../modules/core/functions'
include { requireImages } from '../modules/core/images'
include { FASTP } from '../modules/trophic/fastp'
include { RNASPADES } from '../modules/trophic/rnaspades'
include { TROPHIC_TRANSLATE } from '../modules/trophic/translate'
include { KALLISTO_INDEX } from '../modules/trophic/kallisto_index'
include { KALLISTO_QUANT } from '../modules/trophic/kallisto_quant'
include { DIAMOND_MAKEDB } from '../modules/trophic/diamond_makedb'
include { DIAMOND_LCA } from '../modules/trophic/diamond_lca'
include { PFAM_PROFILES } from '../modules/trophic/pfam_profiles'
include { PFAM_SHARD } from '../modules/trophic/pfam_shard'
include { HMMSEARCH } from '../modules/trophic/hmmsearch'
include { PFAM_JOIN } from '../modules/trophic/pfam_join'

// One of the given files, as a channel that is empty unless it is wanted.
def fileOf(files, name, wanted) {
    return files.filter { each -> wanted && each[name] }.map { each -> each[name] }
}

// Counts, taxa and Pfam hits. Each is made only if it was not given.
workflow TROPHIC_ANNOTATION {
    take:
    samples
    files
    given
    model
    source

    main:
    search = options(params.subMap('pfam_search'), [:])
    taxonomy = fileOf(files, 'taxonomy', true)
    needsTaxa = !('lca' in given)
    needsHits = !('pfam_hits' in given)
    hasDatabase = "${params.marferret}".endsWith('.dmnd')
    if (needsTaxa || needsHits || 'assembly' in given) {
        requireImages(['fastp', 'spades', 'translate', 'kallisto', 'diamond', 'hmmer', 'multiqc'])
    }

    // Nothing costly starts until the model and the profiles are known to be in order.
    PFAM_PROFILES(fileOf(files, 'pfam', needsHits), model, search, source)
    ready = (needsHits ? PFAM_PROFILES.out.profiles : model).map { _path -> true }

    FASTP(
        samples
            .filter { sample -> sample.kind == 'fastq_1' }
            .map { sample -> [sample.id, sample.assembly_group, sample.files.fastq_1, sample.files.fastq_2 ?: []] },
        ready,
        source,
    )
    libraries = FASTP.out.reads
        .filter { _id, _group, _reads -> !('assembly' in given) }
        .map { _id, group, reads -> [group, reads] }
        .groupTuple(sort: { reads -> reads[0].name })
        .map { group, all ->
            def pairs = all.findAll { reads -> reads.size() == 2 }
            [group, pairs.collect { reads -> reads[0] }, pairs.collect { reads -> reads[1] }, (all - pairs).flatten()]
        }
    RNASPADES(libraries, source)

    hasReads = FASTP.out.reads.count().map { count -> count > 0 }
    assemblies = RNASPADES.out.contigs
        .mix(fileOf(files, 'assembly', true))
        .toSortedList { a, b -> a.name <=> b.name }
        .map { paths -> [paths] }
        .combine(hasReads)
        .filter { paths, reads -> paths && (reads || needsTaxa || needsHits) }
        .map { paths, _reads -> paths }
    TROPHIC_TRANSLATE(assemblies, ready, source)
    proteins = TROPHIC_TRANSLATE.out.proteins

    KALLISTO_INDEX(TROPHIC_TRANSLATE.out.contigs.combine(hasReads).filter { _contigs, reads -> reads }.map { contigs, _reads -> contigs }, source)
    KALLISTO_QUANT(
        FASTP.out.reads.map { id, _group, reads -> [id, reads] },
        KALLISTO_INDEX.out.index.first(),
        options(params.subMap('fragment_length'), [:]),
        source,
    )
    listed = KALLISTO_QUANT.out.counts
        .mix(samples.filter { sample -> sample.kind == 'counts' }.map { sample -> [sample.id, sample.files.counts.first()] })
        .toSortedList { a, b -> a[0] <=> b[0] }
        .filter { pairs -> pairs }
        .map { pairs -> pairs.collect { pair -> pair[1] } }

    DIAMOND_MAKEDB(fileOf(files, 'marferret', needsTaxa && !hasDatabase), fileOf(files, 'taxon_map', true), taxonomy, ready, source)
    DIAMOND_LCA(proteins, DIAMOND_MAKEDB.out.database.mix(fileOf(files, 'marferret', needsTaxa && hasDatabase)), source)
    taxa = DIAMOND_LCA.out.lca.mix(fileOf(files, 'lca', true))

    PFAM_SHARD(proteins.filter { _path -> needsHits }, taxa, taxonomy, "${search} ${options(params.subMap('shards', 'exclude_clades'), [:])}", source)
    HMMSEARCH(PFAM_SHARD.out.shards.flatten(), PFAM_PROFILES.out.profiles, PFAM_SHARD.out.record.first(), source)
    PFAM_JOIN(HMMSEARCH.out.hits.toSortedList { a, b -> a.name <=> b.name }.filter { tables -> tables }, source)

    emit:
    counts = listed.mix(fileOf(files, 'counts', true))
    lca = taxa
    hits = PFAM_JOIN.out.hits.mix(fileOf(files, 'pfam_hits', true))
    records = PFAM_PROFILES.out.record.mix(
        FASTP.out.record,
        RNASPADES.out.record,
        TROPHIC_TRANSLATE.out.record,
        KALLISTO_INDEX.out.record,
        KALLISTO_QUANT.out.record,
        DIAMOND_MAKEDB.out.record,
        DIAMOND_LCA.out.record,
    )
    logs = FASTP.out.log.mix(KALLISTO_QUANT.out.log)
    published = FASTP.out.log
        .mix(TROPHIC_TRANSLATE.out.contigs, proteins, KALLISTO_QUANT.out.counts.map { _id, table -> table }, DIAMOND_LCA.out.lca, PFAM_JOIN.out.hits)
        .map { path -> "${path.parent.name}/${path.name}" }
}
