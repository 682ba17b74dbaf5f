include { flagged ; image } from '../core/task'

process TROPHIC_REPORT {
    label 'light'
    container { image('tables') }

    input:
    path steps
    path records, stageAs: 'records/?.json'
    val published
    env 'TXINFER_SOURCE'

    output:
    path 'results/*.{tsv,csv,html}', emit: results
    path 'results/run.json', emit: record

    script:
    """
    trophic-report ${steps} ${flagged('--record', records)} ${flagged('--published', published)} -o results
    """

    stub:
    """
    mkdir results
    touch results/predictions.tsv results/report.html
    echo '{}' > results/run.json
    """
}
