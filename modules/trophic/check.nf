include { image ; quoted } from '../core/task'

process TROPHIC_CHECK {
    label 'light'
    container { image('tables') }

    input:
    path sheet, stageAs: 'sheet/*'
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'samples.json', emit: samples

    script:
    """
    trophic-check ${quoted(sheet)} -o samples.json ${options}
    """

    stub:
    """
    trophic-check ${quoted(sheet)} -o samples.json ${options}
    """
}
