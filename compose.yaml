# The server where shared gardens meet. docs/sharing.md has the set-up.
services:
  meeting:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    command: postgres -c shared_buffers=1GB
    # Building a large garden's index takes up to 512 MB of shared memory.
    shm_size: 2g
    environment:
      POSTGRES_DB: gardens
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD for the administrator}
    ports:
      - 127.0.0.1:5432:5432
    volumes:
      - meeting:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U postgres -d gardens
      interval: 5s

volumes:
  meeting:
