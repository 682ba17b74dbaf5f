include { flagged ; quoted } from '../core/functions'

process TROPHIC_SCORE {
    label 'light'

    input:
    path table, stageAs: 'table/*'
    path labels, stageAs: 'labels/*'
    path model, stageAs: 'model/*'
    val options
    val source

    output:
    path 'cultures/*', emit: files

    script:
    """
    trophic-evaluate ${quoted(table)} ${flagged('--labels', labels)} --model model -o cultures ${options}
    """

    stub:
    """
    mkdir cultures
    touch cultures/report.html
    """
}
