include { flagged ; image } from '../core/task'

process INDEX_PAGE {
    label 'light'
    container { image('tables') }

    input:
    tuple val(folders), path(records, stageAs: 'records/?.json'), val(earlier), val(page)
    env 'TXINFER_SOURCE'

    output:
    path "results/${page}", emit: page
    path 'results/pipeline_info/versions.tsv', emit: versions

    script:
    """
    overview-index ${records} ${flagged('--folder', folders)} ${flagged('--earlier', earlier)} --nextflow ${nextflow.version} \\
        --page ${page} -o results
    """

    stub:
    """
    mkdir -p results/pipeline_info
    touch results/${page} results/pipeline_info/versions.tsv
    """
}
