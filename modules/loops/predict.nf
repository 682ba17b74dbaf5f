include { flagged ; image ; quoted } from '../core/task'

process LOOPS_PREDICT {
    label 'predicting'
    container { image('keras') }

    input:
    path input, stageAs: 'input/*'
    path samples
    path files, stageAs: 'sample_?/*'
    path model, stageAs: 'model/*'
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'results/**', emit: files
    path 'results/run.json', emit: record

    script:
    """
    loops-predict ${quoted(input)} ${samples} ${flagged('--file', files)} ${model ? '--model model' : ''} \\
        -o results --threads ${task.cpus} ${options}
    """

    stub:
    """
    mkdir results
    echo '{}' > results/run.json
    """
}
