include { quoted } from '../core/functions'

process LOOPS_CHECK {
    label 'light'

    input:
    path input, stageAs: 'input/*'
    val source

    output:
    path 'samples.json', emit: samples

    script:
    """
    loops-check ${quoted(input)} -o samples.json
    """

    stub:
    """
    loops-check ${quoted(input)} -o samples.json
    """
}
