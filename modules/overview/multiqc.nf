include { image } from '../core/task'

process MULTIQC {
    label 'cohort'
    container { image('multiqc') }

    input:
    path logs, stageAs: 'logs/*'
    env 'TXINFER_SOURCE'

    output:
    path 'multiqc/*', emit: files
    path 'multiqc/run.json', emit: record

    script:
    """
    overview-quality logs/* -o multiqc
    """

    stub:
    """
    mkdir multiqc
    echo '{}' > multiqc/run.json
    """
}
