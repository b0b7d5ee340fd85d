// SPDX-License-Identifier: GPL-2.0-only
// A class that only the unit with its constructor describes.
#pragma once

namespace app
{
struct Queue {
	Queue();
	virtual void reset();
	long head, tail;
};
} // namespace app
