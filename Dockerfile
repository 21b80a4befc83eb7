# docker build -t cusim .
# docker run --rm -v "$PWD:/src" cusim cusim run vecadd.cu
FROM debian:12-slim
COPY . /tmp/cusim
RUN cd /tmp/cusim && ./quickstart && make -C build install && ldconfig \
    && rm -rf /tmp/cusim /root/.cache /var/lib/apt/lists/* \
    && useradd --create-home --shell /bin/bash learner
USER learner
WORKDIR /src
CMD ["bash"]
