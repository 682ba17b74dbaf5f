include { flagged ; image } from '../core/task'

process LOOPS_PLAN {
    label 'light'
    container { image('keras') }

    input:
    path tables, stageAs: 'tables_?/*'
    path settings, stageAs: 'settings/*'
    path sequences, stageAs: 'sequences/*'
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'numbers.txt', emit: numbers

    script:
    """
    loops-plan ${flagged('', tables)} ${flagged('--settings', settings)} ${flagged('--test-sequences', sequences)} -o numbers.txt ${options}
    """

    stub:
    """
    echo 0 > numbers.txt
    """
}
