include { flagged ; image } from '../core/task'

process PLATFORMS_PREPARE {
    label 'cohort'
    container { image('platforms') }

    input:
    tuple path(array, stageAs: 'array/*'), path(rnaseq, stageAs: 'rnaseq/*'), path(labels, stageAs: 'labels/*'), path(gene_map, stageAs: 'gene_map/*')
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'prepared', emit: folder
    path 'prepared/matched.npz', emit: matched
    path 'prepared/tasks.txt', emit: tasks

    script:
    """
    platforms-prepare ${flagged('--array', array)} ${flagged('--rnaseq', rnaseq)} ${flagged('--labels', labels)} ${flagged('--gene-map', gene_map)} \\
        -o prepared ${options}
    """

    stub:
    """
    mkdir prepared
    touch prepared/matched.npz
    echo '1 npn' > prepared/tasks.txt
    """
}
