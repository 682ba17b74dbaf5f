include { flagged } from '../core/functions'

process LOOPS_PLAN {
    label 'light'

    input:
    path tables, stageAs: 'tables_?/*'
    path settings, stageAs: 'settings/*'
    path sequences, stageAs: 'sequences/*'
    val options
    val source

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
