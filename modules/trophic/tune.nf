include { flagged ; image ; quoted } from '../core/task'

process TROPHIC_TUNE {
    label 'learning'
    container { image('trophic') }

    input:
    tuple path(table, stageAs: 'table/*'), path(labels, stageAs: 'labels/*'), path(exclude, stageAs: 'exclude/*'), path(coreGenes, stageAs: 'core_genes/*')
    path features, stageAs: 'features/*'
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'tuning/*', emit: files
    path 'tuning/tuned.json', emit: tuned

    script:
    """
    trophic-tune ${quoted(table)} ${flagged('--labels', labels)} ${flagged('--exclude', exclude)} \\
        ${flagged('--core-genes', coreGenes)} ${flagged('--features', features)} -o tuning --threads ${task.cpus} ${options}
    """

    stub:
    """
    mkdir tuning
    touch tuning/tuned.json
    """
}
