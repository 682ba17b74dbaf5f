include { flagged ; quoted } from '../core/functions'

process PSEUDOTIME_CHECK {
    label 'light'

    input:
    path sheet, stageAs: 'sheet/*'
    path markers, stageAs: 'markers/*'
    val options
    val source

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
