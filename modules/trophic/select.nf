include { flagged ; image ; quoted } from '../core/task'

process TROPHIC_SELECT {
    label 'learning'
    container { image('trophic') }

    input:
    tuple path(table, stageAs: 'table/*'), path(labels, stageAs: 'labels/*'), path(exclude, stageAs: 'exclude/*'), path(coreGenes, stageAs: 'core_genes/*')
    path features, stageAs: 'features/*'
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'selection/*', emit: files
    path 'selection/features.tsv', emit: features

    script:
    """
    trophic-select ${quoted(table)} ${flagged('--labels', labels)} ${flagged('--exclude', exclude)} \\
        ${flagged('--core-genes', coreGenes)} ${flagged('--features', features)} -o selection --threads ${task.cpus} ${options}
    """

    stub:
    """
    mkdir selection
    touch selection/features.tsv
    """
}
