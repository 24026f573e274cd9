package io.redohub.proto.oracle;

import io.redohub.proto.model.ByteSink;
import io.redohub.proto.model.Image;

/** RAW, which is its bytes. */
public final class BytesDecoder implements ValueDecoder {
    @Override
    public void decode(byte[] stored, int offset, int length, ByteSink out) {
        Image.putValue(out, stored, offset, length);
    }
}
