include { image } from '../core/task'

process KALLISTO_INDEX {
    label 'cohort'
    container { image('kallisto') }

    input:
    path contigs
    env 'TXINFER_SOURCE'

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
