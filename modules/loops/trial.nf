include { flagged } from '../core/functions'

process LOOPS_TRIAL {
    tag "${number}"
    label 'training'

    input:
    val number
    path tables, stageAs: 'tables_?/*'
    path settings, stageAs: 'settings/*'
    path sequences, stageAs: 'sequences/*'
    val options
    val source

    output:
    tuple val(number), path("trial_${number}"), emit: folder

    script:
    """
    loops-trial ${flagged('', tables)} ${flagged('--settings', settings)} ${flagged('--test-sequences', sequences)} \\
        --number ${number} -o trial_${number} --threads ${task.cpus} ${options}
    """

    stub:
    """
    mkdir trial_${number}
    """
}
