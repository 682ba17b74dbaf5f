include { missingFile ; optionalFile ; options ; outputsOf ; removeStale ; samplesOf } from '../modules/core/functions'
include { requireImages } from '../modules/core/images'
include { SPLICING_CHECK } from '../modules/splicing/check'
include { STAR_INDEX } from '../modules/splicing/star_index'
include { STAR_ALIGN } from '../modules/splicing/star_align'
include { SPLICING_JUNCTIONS } from '../modules/splicing/junctions'
include { BAM_INDEX } from '../modules/splicing/bam_index'
include { REGTOOLS } from '../modules/splicing/regtools'
include { PORTCULLIS } from '../modules/splicing/portcullis'
include { SPLICING_OVERLAP } from '../modules/splicing/overlap'
include { SPLICING_GROUP } from '../modules/splicing/group'
include { SPLICING_FIT } from '../modules/splicing/fit'
include { SPLICING_MERGE } from '../modules/splicing/merge'

workflow SPLICING {
    take:
    sheet
    gtf
    source

    main:
    requireImages(['bseej', 'junctions'] + (params.fasta || params.star_index ? ['star', 'multiqc'] : []))
    counting = options(
        params.subMap('strand', 'min_anchor', 'min_intron', 'max_intron', 'min_mapq'),
        params.subMap('primary_only', 'fragments'),
    )
    cohort = options(params.subMap('gene', 'min_reads', 'min_share', 'shift_starts', 'shift_ends', 'shards'), [:])
    model = options(params.subMap('clusters', 'max_iter', 'eta', 'alpha', 'r', 's', 'seed'), params.subMap('bseej_csv'))
    design = options(params.subMap('group', 'reference', 'covariates', 'numeric_covariates'), [:])
    preset = options(params.subMap('preset'), [:])
    fasta = optionalFile(params.fasta)
    fastaIndexes = fasta ? ['fai', 'gzi'].collect { suffix -> fasta.resolveSibling("${fasta.name}.${suffix}") }.findAll { path -> path.exists() } : []
    givenIndex = optionalFile(params.star_index)
    genome = options([:], [has_genome: fasta != [] || givenIndex != []])

    SPLICING_CHECK(sheet, [counting, cohort, model, design, preset, genome].join(' '), options(params.subMap('junction_tools'), [has_fasta: fasta != []]), source)

    samples = SPLICING_CHECK.out.samples.combine(sheet).flatMap { json, sheetPath ->
        def fault = missingFile(json, sheetPath)
        fault ? error(fault) : samplesOf(json, sheetPath)
    }
    starts = samples.branch { sample ->
        reads: sample.kind == 'fastq_1'
        return [sample.id, sample.files.fastq_1, sample.files.fastq_2 ?: []]
        alignments: sample.kind == 'bam'
        return [sample.id, sample.files.bam.first()]
        junctions: true
        return [sample.id, sample.files.junctions.first()]
    }

    STAR_INDEX(starts.reads.take(1).filter { _sample -> !givenIndex }.map { _sample -> fasta }, gtf, source)
    STAR_ALIGN(starts.reads, givenIndex ? channel.value(givenIndex) : STAR_INDEX.out.index.first(), source)
    alignments = STAR_ALIGN.out.bam.mix(starts.alignments)
    if ("${params.junction_tools}".toLowerCase() == 'original') {
        REGTOOLS(alignments.join(BAM_INDEX(alignments, source).index))
        PORTCULLIS(alignments, fasta)
        counted = SPLICING_OVERLAP(REGTOOLS.out.bed.join(PORTCULLIS.out.passed).join(alignments), source)
    }
    else {
        counted = SPLICING_JUNCTIONS(alignments, [fasta, fastaIndexes], counting, source)
    }

    junctions = counted.bed
        .mix(starts.junctions)
        .toSortedList { a, b -> a[0] <=> b[0] }
        .filter { pairs -> pairs }
        .map { pairs -> pairs.collect { pair -> pair[1] } }
    SPLICING_GROUP(SPLICING_CHECK.out.samples, junctions, gtf, "${cohort} ${preset}", source)
    SPLICING_FIT(SPLICING_GROUP.out.shards.flatten(), "${model} ${preset}", source)

    records = STAR_INDEX.out.record.mix(STAR_ALIGN.out.record, counted.record).toSortedList()
    published = STAR_ALIGN.out.bam
        .flatMap { id, _bam -> ["alignments/${id}.bam", "alignments/${id}.Log.final.out"] }
        .mix(counted.bed.map { id, _bed -> "junctions/${id}.bed" })
        .toSortedList()
    SPLICING_MERGE(SPLICING_GROUP.out.catalogue, SPLICING_FIT.out.fits.toSortedList(), records, published, sheet, design, source)

    folder = file("${params.outdir}/splicing", glob: false)
    earlier = outputsOf(folder.resolve('run.json'), folder)
    inputs = samples.flatMap { sample -> sample.files.values().flatten() }.toList()

    emit:
    results = SPLICING_MERGE.out.record
        .combine(inputs.map { paths -> [paths] })
        .map { record, paths -> ['splicing', removeStale(earlier, record, folder, paths)] }
    logs = STAR_ALIGN.out.log
}
