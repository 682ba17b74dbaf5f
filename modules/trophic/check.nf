include { quoted } from '../core/functions'

process TROPHIC_CHECK {
    label 'light'

    input:
    path sheet, stageAs: 'sheet/*'
    val options
    val source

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
