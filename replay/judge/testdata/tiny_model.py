"""Writes a GGUF model with random weights, for testing the wire format against llama-server."""

import sys

import gguf
import numpy

WIDTH, HIDDEN, HEADS = 32, 64, 2
WORDS = ["▁", "yes", "no", "safe", "sens", "dest", '":"', '{"', "answer", "percent"]
CHATML = ("{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
          "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}")

tokens = ["<unk>", "<s>", "</s>"] + [f"<0x{byte:02X}>" for byte in range(256)] + WORDS
kinds = ([gguf.TokenType.UNKNOWN] + [gguf.TokenType.CONTROL] * 2 + [gguf.TokenType.BYTE] * 256
         + [gguf.TokenType.NORMAL] * len(WORDS))

model = gguf.GGUFWriter(sys.argv[1], "llama")
model.add_context_length(8192)
model.add_embedding_length(WIDTH)
model.add_feed_forward_length(HIDDEN)
model.add_block_count(1)
model.add_head_count(HEADS)
model.add_layer_norm_rms_eps(1e-5)
model.add_tokenizer_model("llama")
model.add_token_list(tokens)
model.add_token_scores([0.0] * len(tokens))
model.add_token_types(kinds)
model.add_chat_template(CHATML)

random = numpy.random.default_rng(1)
shapes = {"token_embd": (len(tokens), WIDTH), "output": (len(tokens), WIDTH), "blk.0.ffn_down": (WIDTH, HIDDEN),
          "blk.0.ffn_gate": (HIDDEN, WIDTH), "blk.0.ffn_up": (HIDDEN, WIDTH)}
shapes |= {f"blk.0.attn_{name}": (WIDTH, WIDTH) for name in ["q", "k", "v", "output"]}
weights = {name: random.normal(0, 0.05, shape) for name, shape in shapes.items()}
# One channel is constant and favours the answers' words. Without that, they
# would never be among the twenty likeliest tokens that the server reports.
weights["token_embd"][:, 0] = 1
weights["output"][-len(WORDS) + 1:-4, 0] = 1.5
for name, values in weights.items():
    model.add_tensor(name + ".weight", values.astype("f"))
for name in ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"]:
    model.add_tensor(name + ".weight", numpy.ones(WIDTH, "f"))

model.write_header_to_file()
model.write_kv_data_to_file()
model.write_tensors_to_file()
model.close()
