include { flagged ; quoted } from '../core/functions'

process RNASPADES {
    tag "${group}"
    label 'assembly'

    input:
    tuple val(group), path(first, stageAs: 'first/*'), path(second, stageAs: 'second/*'), path(single, stageAs: 'single/*')
    val source

    output:
    path 'assembly/*.fasta', emit: contigs
    path 'assembly/run.json', emit: record

    script:
    """
    trophic-assemble ${flagged('-1', first)} ${flagged('-2', second)} ${flagged('--single', single)} --name ${group} -o assembly \\
        --threads ${task.cpus} --gigabytes ${task.memory.toGiga()} --spades-args=${quoted(task.ext.args ?: '')}
    """

    stub:
    """
    mkdir assembly
    touch assembly/${group}.fasta assembly/run.json
    """
}
