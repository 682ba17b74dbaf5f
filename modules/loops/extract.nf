include { flagged } from '../core/functions'

process LOOPS_EXTRACT {
    label 'cohort'

    input:
    path structures, stageAs: 'structures_?/*'
    path like, stageAs: 'like/*'
    val options
    val source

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
