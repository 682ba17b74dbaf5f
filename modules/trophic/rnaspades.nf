include { flagged ; image ; quoted } from '../core/task'

process RNASPADES {
    tag "${group}"
    label 'assembly'
    container { image('spades') }

    input:
    tuple val(group), path(first, stageAs: 'first/*'), path(second, stageAs: 'second/*'), path(single, stageAs: 'single/*')
    env 'TXINFER_SOURCE'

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
