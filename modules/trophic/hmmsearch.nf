process HMMSEARCH {
    tag "${shard.baseName}"
    label 'light'

    input:
    path shard
    path profiles
    path record
    val source

    output:
    path '*.tbl', emit: hits

    script:
    """
    trophic-search ${shard} ${profiles} ${record} -o ${shard.baseName}.tbl --threads ${task.cpus}
    """

    stub:
    """
    touch ${shard.baseName}.tbl
    """
}
