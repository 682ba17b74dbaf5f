include { flagged ; image ; quoted } from '../core/task'

process SPLICING_MERGE {
    label 'cohort'
    container { image('bseej') }

    input:
    path catalogue
    path fits
    path records, stageAs: 'records/?.json'
    val published
    path sheet, stageAs: 'sheet/*'
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'results/*.{tsv,csv,html,gtf,bed}', emit: results
    path 'results/run.json', emit: record

    script:
    """
    splicing-merge ${catalogue} ${fits} ${flagged('--record', records)} ${flagged('--published', published)} \\
        --sheet ${quoted(sheet)} -o results ${options}
    """

    stub:
    """
    mkdir results
    touch results/transcripts.tsv results/usage.tsv results/report.html
    echo '{}' > results/run.json
    """
}
