process SPLICING_FIT {
    tag "${shard.baseName}"
    label 'light'

    input:
    path shard
    val options
    val source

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
