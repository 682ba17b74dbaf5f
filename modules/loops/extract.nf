include { flagged ; image } from '../core/task'

process LOOPS_EXTRACT {
    label 'cohort'
    container { image('structures') }

    input:
    path structures, stageAs: 'structures_?/*'
    path like, stageAs: 'like/*'
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'results/*', emit: files
    path 'results/run.json', emit: record
    path 'results/loops.tsv', emit: loops

    script:
    """
    loops-extract ${flagged('', structures)} ${flagged('--like', like)} -o results ${options}
    """

    stub:
    """
    mkdir results
    echo '{}' > results/run.json
    touch results/loops.tsv
    """
}
