include { flagged ; image ; quoted } from '../core/task'

process TROPHIC_TRAIN {
    label 'light'
    container { image('trophic') }

    input:
    tuple path(table, stageAs: 'table/*'), path(labels, stageAs: 'labels/*'), path(exclude, stageAs: 'exclude/*'), path(coreGenes, stageAs: 'core_genes/*')
    path features, stageAs: 'features/*'
    path tuned
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'model/*', emit: model

    script:
    """
    trophic-train ${quoted(table)} ${flagged('--labels', labels)} ${flagged('--exclude', exclude)} \\
        ${flagged('--core-genes', coreGenes)} ${flagged('--features', features)} --tuned ${tuned} -o model ${options}
    """

    stub:
    """
    mkdir model
    touch model/model.json
    """
}
