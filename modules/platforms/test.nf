include { flagged ; image } from '../core/task'

process PLATFORMS_TEST {
    label 'cohort'
    container { image('platforms') }

    input:
    tuple path(array, stageAs: 'array/*'), path(rnaseq, stageAs: 'rnaseq/*'), path(labels, stageAs: 'labels/*'), path(gene_map, stageAs: 'gene_map/*')
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'results/*', emit: files
    path 'results/run.json', emit: record

    script:
    """
    platforms-test ${flagged('--array', array)} ${flagged('--rnaseq', rnaseq)} ${flagged('--labels', labels)} ${flagged('--gene-map', gene_map)} \\
        -o results ${options}
    """

    stub:
    """
    mkdir results
    echo '{}' > results/run.json
    """
}
