include { image ; quoted } from '../core/task'

process TROPHIC_COVERAGE {
    label 'light'
    container { image('coverage') }

    input:
    path table, stageAs: 'table/*'
    path model
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'coverage', emit: step

    script:
    """
    trophic-coverage ${quoted(table)} --model ${model} -o coverage ${options}
    """

    stub:
    """
    mkdir coverage
    """
}
