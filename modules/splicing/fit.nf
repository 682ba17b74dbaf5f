include { image } from '../core/task'

process SPLICING_FIT {
    tag "${shard.baseName}"
    label 'light'
    container { image('bseej') }

    input:
    path shard
    val options
    env 'TXINFER_SOURCE'

    output:
    path "fits_${shard.baseName}", emit: fits

    script:
    """
    splicing-fit ${shard} -o fits_${shard.baseName} --threads ${task.cpus} ${options}
    """

    stub:
    """
    mkdir fits_${shard.baseName}
    """
}
