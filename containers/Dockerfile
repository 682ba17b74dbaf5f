# Each stage under "Images" is one image; `containers/build` builds and tags them.
# Libraries come first and the code last, so that images share layers and new code installs nothing.
# The base must be Debian 12: its Python and its programs are the ones that the tests run with.
ARG BASE=debian:12.11-slim

# Libraries

FROM ${BASE} AS python
COPY containers/install-debian containers/install-python /usr/local/bin/
# Nextflow needs bash and ps in every image.
RUN install-debian 'python3=3.11.*' python3-venv procps && python3 -m venv /opt/txinfer/.venv
ENV TXINFER_IMAGE=/opt/txinfer \
    PATH=/opt/txinfer/.venv/bin:/opt/txinfer/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin \
    PYTHONPATH=/opt/txinfer/src \
    LANG=C.UTF-8
COPY containers/writable_caches.py /opt/txinfer/.venv/lib/python3.11/site-packages/
RUN echo 'import writable_caches' > /opt/txinfer/.venv/lib/python3.11/site-packages/writable_caches.pth
COPY constraints.txt /opt/txinfer/
RUN install-python jinja2 rich typer

FROM python AS fastp-libraries
RUN install-debian 'fastp=0.23.2*'

FROM python AS spades-libraries
RUN install-debian 'spades=3.15.5*'

FROM python AS kallisto-libraries
RUN install-debian 'kallisto=0.48.0*'

FROM python AS multiqc-libraries
RUN install-python multiqc

FROM python AS table-libraries
RUN install-python numpy pandas pyarrow python-calamine threadpoolctl

FROM table-libraries AS diamond-libraries
RUN install-debian 'diamond-aligner=2.1.3*'

FROM table-libraries AS hmmer-libraries
RUN install-debian 'hmmer=3.3.2*'

FROM table-libraries AS trophic-libraries
RUN install-python scikit-learn xgboost-cpu

FROM table-libraries AS numba-libraries
RUN install-python numba scipy

FROM numba-libraries AS junction-libraries
RUN install-python deflate pysam

FROM junction-libraries AS star-libraries
RUN install-debian 'rna-star=2.7.10b*'

FROM numba-libraries AS learning-libraries
RUN install-python matplotlib scikit-learn

FROM learning-libraries AS pseudotime-libraries
RUN install-python anndata arviz nutpie

# The compiler and Stan's headers go in the layer that brings them, once the model is built.
FROM pseudotime-libraries AS stan-libraries
COPY src/txinfer/pseudotime/stan/model.stan containers/compile_stan.py /tmp/stan/
RUN install-python pystan setuptools && install-debian g++ python3-dev \
    && cd /tmp/stan && XDG_CACHE_HOME=/opt/txinfer/cache python3 compile_stan.py model.stan \
    && find /opt/txinfer/cache -name '*.so' -exec strip {} + && apt-get purge -y -qq --auto-remove g++ python3-dev \
    && rm -r /tmp/stan /opt/txinfer/.venv/lib/python3.11/site-packages/httpstan/include \
        /opt/txinfer/.venv/lib/python3.11/site-packages/httpstan/stan_services.o

FROM learning-libraries AS structure-libraries
RUN install-python gemmi

FROM structure-libraries AS keras-libraries
RUN install-python jax keras loky pydantic rapidfuzz xgboost-cpu

FROM python AS code
COPY containers/warm_up.py /code/
COPY bin /code/bin
COPY src /code/src
# The hash keeps the bytecode valid where an image's format changes the files' times.
RUN chmod -R a+rX /code && python3 -m compileall -q --invalidation-mode unchecked-hash -s /code -p /opt/txinfer /code/src

# Images

FROM table-libraries AS tables
COPY --from=code /code /opt/txinfer

FROM tables AS tpm

FROM tables AS coverage

FROM multiqc-libraries AS multiqc
COPY --from=code /code /opt/txinfer

FROM junction-libraries AS junctions
COPY --from=code /code /opt/txinfer
RUN python3 /opt/txinfer/warm_up.py splicing

FROM numba-libraries AS bseej
COPY --from=code /code /opt/txinfer
COPY --from=junctions /opt/txinfer/cache /opt/txinfer/cache

FROM star-libraries AS star
COPY --from=code /code /opt/txinfer

FROM fastp-libraries AS fastp
COPY --from=code /code /opt/txinfer

FROM spades-libraries AS spades
COPY --from=code /code /opt/txinfer

FROM numba-libraries AS translate
COPY --from=code /code /opt/txinfer
RUN python3 /opt/txinfer/warm_up.py translation

FROM kallisto-libraries AS kallisto
COPY --from=code /code /opt/txinfer

FROM diamond-libraries AS diamond
COPY --from=code /code /opt/txinfer

FROM hmmer-libraries AS hmmer
COPY --from=code /code /opt/txinfer

FROM trophic-libraries AS trophic
COPY --from=code /code /opt/txinfer
# A task has no home, so references that it was not given are downloaded into its own folder.
ENV TXINFER_REFERENCES=references

FROM pseudotime-libraries AS pseudotime
COPY --from=code /code /opt/txinfer
RUN python3 /opt/txinfer/warm_up.py pseudotime

FROM stan-libraries AS stan
COPY --from=code /code /opt/txinfer
COPY --from=pseudotime /opt/txinfer/cache /opt/txinfer/cache

FROM learning-libraries AS platforms
COPY --from=code /code /opt/txinfer
RUN python3 /opt/txinfer/warm_up.py platforms

FROM keras-libraries AS keras
COPY --from=code /code /opt/txinfer
RUN python3 /opt/txinfer/warm_up.py loops

FROM structure-libraries AS structures
COPY --from=code /code /opt/txinfer
COPY --from=keras /opt/txinfer/cache /opt/txinfer/cache
