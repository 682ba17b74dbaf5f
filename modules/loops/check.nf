include { image ; quoted } from '../core/task'

process LOOPS_CHECK {
    label 'light'
    container { image('tables') }

    input:
    path input, stageAs: 'input/*'
    env 'TXINFER_SOURCE'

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
