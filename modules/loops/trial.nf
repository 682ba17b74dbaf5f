include { flagged ; image } from '../core/task'

process LOOPS_TRIAL {
    tag "${number}"
    label 'training'
    container { image('keras') }

    input:
    val number
    path tables, stageAs: 'tables_?/*'
    path settings, stageAs: 'settings/*'
    path sequences, stageAs: 'sequences/*'
    val options
    env 'TXINFER_SOURCE'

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
