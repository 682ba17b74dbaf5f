include { flagged ; quoted } from '../core/functions'

process TROPHIC_EVALUATE {
    label 'learning'

    input:
    tuple path(table, stageAs: 'table/*'), path(labels, stageAs: 'labels/*'), path(exclude, stageAs: 'exclude/*'), path(coreGenes, stageAs: 'core_genes/*')
    path features, stageAs: 'features/*'
    val options
    val source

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
