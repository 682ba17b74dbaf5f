include { quoted } from '../core/functions'

process TROPHIC_COVERAGE {
    label 'light'

    input:
    path table, stageAs: 'table/*'
    path model
    val options
    val source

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
