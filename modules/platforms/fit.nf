include { flagged ; image } from '../core/task'

process PLATFORMS_FIT {
    label 'learning'
    container { image('platforms') }

    input:
    tuple path(array, stageAs: 'array/*'), path(rnaseq, stageAs: 'rnaseq/*'), path(labels, stageAs: 'labels/*'), path(gene_map, stageAs: 'gene_map/*')
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'results/*', emit: files
    path 'results/run.json', emit: record
    path 'results/model.*', emit: model

    script:
    """
    platforms-fit ${flagged('--array', array)} ${flagged('--rnaseq', rnaseq)} ${flagged('--labels', labels)} ${flagged('--gene-map', gene_map)} \\
        -o results --threads ${task.cpus} ${options}
    """

    stub:
    """
    mkdir results
    echo '{}' > results/run.json
    touch results/model.json results/model.npz
    """
}
