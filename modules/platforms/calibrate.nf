include { flagged ; quoted } from '../core/functions'

process PLATFORMS_CALIBRATE {
    label 'cohort'

    input:
    path model, stageAs: 'model/*'
    path table, stageAs: 'table/*'
    path gene_map, stageAs: 'gene_map/*'
    val options
    val source

    output:
    path 'results/*', emit: files
    path 'results/run.json', emit: record
    path 'results/model.*', emit: model

    script:
    """
    platforms-calibrate model ${quoted(table)} ${flagged('--gene-map', gene_map)} -o results ${options}
    """

    stub:
    """
    mkdir results
    echo '{}' > results/run.json
    touch results/model.json results/model.npz
    """
}
