include { flagged ; image } from '../core/task'

process SPLICING_GROUP {
    label 'cohort'
    container { image('bseej') }

    input:
    path samples
    path junctions, stageAs: 'junctions/?/*'
    path gtf, stageAs: 'annotation/*'
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'shards/*.npz', emit: shards
    path 'catalogue', emit: catalogue

    script:
    """
    splicing-group ${samples} ${flagged('', junctions)} ${flagged('--gtf', gtf)} -o . ${options}
    """

    stub:
    """
    mkdir shards catalogue
    touch shards/000001.npz
    """
}
