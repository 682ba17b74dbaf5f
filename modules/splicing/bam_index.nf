include { image ; quoted } from '../core/task'

process BAM_INDEX {
    tag "${id}"
    label 'light'
    container { image('junctions') }

    input:
    tuple val(id), path(alignments, stageAs: 'bam/*')
    env 'TXINFER_SOURCE'

    output:
    tuple val(id), path('sample.bam.csi'), emit: index

    script:
    """
    splicing-bam-index ${quoted(alignments)} -o sample.bam.csi
    """

    stub:
    """
    touch sample.bam.csi
    """
}
