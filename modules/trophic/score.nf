include { flagged ; image ; quoted } from '../core/task'

process TROPHIC_SCORE {
    label 'light'
    container { image('trophic') }

    input:
    path table, stageAs: 'table/*'
    path labels, stageAs: 'labels/*'
    path model, stageAs: 'model/*'
    val options
    env 'TXINFER_SOURCE'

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
