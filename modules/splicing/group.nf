include { flagged } from '../core/functions'

process SPLICING_GROUP {
    label 'cohort'

    input:
    path samples
    path junctions, stageAs: 'junctions/?/*'
    path gtf, stageAs: 'annotation/*'
    val options
    val source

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
