include { image ; quoted } from '../core/task'

process SPLICING_CHECK {
    label 'light'
    container { image('bseej') }

    input:
    path sheet, stageAs: 'sheet/*'
    val options
    val tools
    env 'TXINFER_SOURCE'

    output:
    path 'samples.json', emit: samples

    script:
    """
    splicing-check ${quoted(sheet)} -o samples.json ${options} ${tools}
    """

    stub:
    // A stub run needs the real list of samples too, but not the original tools.
    """
    splicing-check ${quoted(sheet)} -o samples.json ${options}
    """
}
