include { quoted } from '../core/functions'

process PFAM_PROFILES {
    label 'light'

    input:
    path pfam, stageAs: 'pfam/*'
    path model
    val options
    val source

    output:
    path 'profiles', emit: profiles
    path 'profiles/run.json', emit: record

    script:
    """
    trophic-profiles ${quoted(pfam)} ${model} -o profiles ${options}
    """

    stub:
    """
    mkdir profiles
    touch profiles/run.json
    """
}
