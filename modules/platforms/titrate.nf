process PLATFORMS_TITRATE {
    tag "${method} ${repeat}"
    label 'light'

    input:
    tuple val(repeat), val(method)
    path matched
    val options
    val source

    output:
    path '*.json', emit: result

    script:
    """
    platforms-titrate ${matched} ${repeat} ${method} -o ${repeat}-${method}.json ${options}
    """

    stub:
    """
    touch ${repeat}-${method}.json
    """
}
