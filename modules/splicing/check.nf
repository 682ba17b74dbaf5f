include { quoted } from '../core/functions'

// It has no stub: a stub run needs the real list of samples, and this task takes a second.
process SPLICING_CHECK {
    label 'light'

    input:
    path sheet, stageAs: 'sheet/*'
    val options
    val source

    output:
    path 'samples.json', emit: samples

    script:
    """
    splicing-check ${quoted(sheet)} -o samples.json ${options}
    """
}
