include { flagged } from '../core/functions'

process SPLICING_MERGE {
    label 'cohort'

    input:
    path catalogue
    path fits
    path records, stageAs: 'records/?.json'
    val published
    val source

    output:
    path 'results/*.{tsv,csv,html}', emit: results
    path 'results/run.json', emit: record

    script:
    """
    splicing-merge ${catalogue} ${fits} ${flagged('--record', records)} ${flagged('--published', published)} -o results
    """

    stub:
    """
    mkdir results
    touch results/transcripts.tsv results/usage.tsv results/report.html
    echo '{}' > results/run.json
    """
}
