include { quoted } from '../core/functions'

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

    stub:
    // A stub run needs the real list of samples too.
    """
    splicing-check ${quoted(sheet)} -o samples.json ${options}
    """
}
