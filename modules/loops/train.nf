include { flagged ; image } from '../core/task'

process LOOPS_TRAIN {
    label 'training'
    container { image('keras') }

    input:
    path tables, stageAs: 'tables_?/*'
    path settings, stageAs: 'settings/*'
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'results/*', emit: files
    path 'results/run.json', emit: record
    path 'results/{model.json,member_*.npz}', emit: model

    script:
    """
    loops-train ${flagged('', tables)} ${flagged('--settings', settings)} -o results --threads ${task.cpus} ${options}
    """

    stub:
    """
    mkdir results
    echo '{}' > results/run.json
    touch results/model.json results/member_1.npz
    """
}
