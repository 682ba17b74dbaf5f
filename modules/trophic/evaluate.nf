include { flagged ; image ; quoted } from '../core/task'

process TROPHIC_EVALUATE {
    label 'learning'
    container { image('trophic') }

    input:
    tuple path(table, stageAs: 'table/*'), path(labels, stageAs: 'labels/*'), path(exclude, stageAs: 'exclude/*'), path(coreGenes, stageAs: 'core_genes/*')
    path features, stageAs: 'features/*'
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'evaluation/*', emit: files

    script:
    """
    trophic-evaluate ${quoted(table)} ${flagged('--labels', labels)} ${flagged('--exclude', exclude)} \\
        ${flagged('--core-genes', coreGenes)} ${flagged('--features', features)} -o evaluation --threads ${task.cpus} ${options}
    """

    stub:
    """
    mkdir evaluation
    touch evaluation/report.html
    """
}
