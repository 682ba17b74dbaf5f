process KALLISTO_INDEX {
    label 'cohort'

    input:
    path contigs
    val source

    output:
    path 'index/contigs.idx', emit: index
    path 'index/run.json', emit: record

    script:
    """
    trophic-index ${contigs} -o index
    """

    stub:
    """
    mkdir index
    touch index/contigs.idx index/run.json
    """
}
