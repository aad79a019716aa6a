# Untried. From the checkout: docker build -f config/Dockerfile -t silkline .
FROM python:3.12-slim
COPY . /source
RUN pip install --no-cache-dir /source && rm -r /source \
    && useradd --create-home silkline && install -d -o silkline /data
USER silkline
ENV SILKLINE_HOME=/data HF_HOME=/data/models SILKLINE_LOG_FORMAT=json
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["silkline"]
CMD ["up", "--host", "0.0.0.0"]
