include { flagged ; image } from '../core/task'

process LOOPS_CONCLUDE {
    label 'predicting'
    container { image('keras') }

    input:
    path trials
    path tables, stageAs: 'tables_?/*'
    path settings, stageAs: 'settings/*'
    path sequences, stageAs: 'sequences/*'
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'results/*', emit: files
    path 'results/run.json', emit: record

    script:
    """
    loops-conclude ${flagged('', tables)} ${flagged('--settings', settings)} ${flagged('--test-sequences', sequences)} \\
        ${flagged('--trial', trials)} -o results --threads ${task.cpus} ${options}
    """

    stub:
    """
    mkdir results
    echo '{}' > results/run.json
    """
}
