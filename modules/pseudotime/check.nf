include { flagged ; image ; quoted } from '../core/task'

process PSEUDOTIME_CHECK {
    label 'light'
    container { image('tables') }

    input:
    path sheet, stageAs: 'sheet/*'
    path markers, stageAs: 'markers/*'
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'samples.json', emit: samples

    script:
    """
    pseudotime-check ${quoted(sheet)} ${flagged('--markers', markers)} -o samples.json ${options}
    """

    stub:
    """
    pseudotime-check ${quoted(sheet)} ${flagged('--markers', markers)} -o samples.json ${options}
    """
}
